import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("problem", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scenario", models.CharField(max_length=100)),
                ("title", models.CharField(max_length=200)),
                ("detects", models.JSONField(default=list)),
                ("purpose", models.CharField(max_length=20)),
                ("first_try_only", models.BooleanField(default=False)),
                ("drawn_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("opened_at", models.DateTimeField(null=True)),
                ("hints", models.JSONField(default=dict)),
                ("hints_taken", models.PositiveSmallIntegerField(default=0)),
                ("forecast", models.CharField(blank=True, max_length=100)),
                ("draft", models.JSONField(default=dict)),
                ("draft_saved_at", models.DateTimeField(null=True)),
                ("solution_seen_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("first_score", models.FloatField(null=True)),
                ("best_score", models.FloatField(null=True)),
                ("best_at", models.DateTimeField(null=True)),
                ("last_received_at", models.DateTimeField(null=True)),
                ("solved_at", models.DateTimeField(null=True)),
                ("marked_at", models.DateTimeField(db_index=True, null=True)),
                ("first_tries", models.JSONField(default=dict)),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="variants",
                        to="sheets.snapshot",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("received_at", models.DateTimeField()),
                ("digest", models.CharField(max_length=32)),
                ("final", models.BooleanField(default=False)),
                ("slot", models.PositiveIntegerField(null=True)),
                ("hints_taken", models.PositiveSmallIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("marked", "Marked"),
                            ("handed_back", "Handed Back"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=12,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("score", models.FloatField(null=True)),
                ("solved", models.BooleanField(default=False)),
                ("marked_at", models.DateTimeField(null=True)),
                ("answers", models.JSONField()),
                ("marks", models.JSONField(null=True)),
                (
                    "variant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="sheets.variant",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                fields=["student", "purpose", "scenario"], name="sheets_vari_student_89fd9d_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("marked_at__isnull", True)),
                fields=["state", "received_at"],
                name="unmarked_submissions",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                fields=("variant", "digest"), name="a_sheet_counts_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("slot__isnull", False)),
                fields=("variant", "slot"),
                name="an_attempt_is_spent_once",
            ),
        ),
    ]
