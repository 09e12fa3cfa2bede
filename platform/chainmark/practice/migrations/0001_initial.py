from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Spare",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scenario", models.CharField(max_length=100)),
                ("edition", models.CharField(max_length=16)),
                ("detects", models.JSONField()),
                ("problem", models.JSONField()),
            ],
        ),
    ]
