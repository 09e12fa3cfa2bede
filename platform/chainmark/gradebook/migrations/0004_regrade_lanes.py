from typing import Any

from django.db import migrations, models


def carry_on_in_one_lane(apps: Any, _: object) -> None:
    for regrade in apps.get_model("gradebook", "Regrade").objects.all():
        regrade.lanes = [regrade.reached if regrade.state in ("checking", "applying") else None]
        regrade.save(update_fields=["lanes"])


class Migration(migrations.Migration):
    dependencies = [("gradebook", "0003_staged_marks")]

    operations = [
        migrations.AddField(
            model_name="regrade", name="lanes", field=models.JSONField(default=list)
        ),
        migrations.RunPython(carry_on_in_one_lane, migrations.RunPython.noop),
        migrations.RemoveField(model_name="regrade", name="reached"),
    ]
