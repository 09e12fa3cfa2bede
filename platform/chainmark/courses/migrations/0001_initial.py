import datetime

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import chainmark.courses.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="InstructorInvitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="e-mail address"),
                ),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("term", models.CharField(blank=True, max_length=60)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("starts_on", models.DateField(default=datetime.date.today)),
                ("drop_lowest", models.PositiveSmallIntegerField(default=0)),
                ("join_code", models.CharField(blank=True, max_length=16)),
                ("lms_columns", models.JSONField(blank=True, default=dict)),
                ("is_simulated", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("join_code", ""), _negated=True),
                        fields=("join_code",),
                        name="unique_join_code",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("student", "Student"),
                            ("assistant", "Assistant"),
                            ("instructor", "Instructor"),
                        ],
                        default="student",
                        max_length=12,
                    ),
                ),
                ("whole_course", models.BooleanField(default=False)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("sort_name", models.CharField(blank=True, max_length=200)),
                ("sort_key", models.CharField(blank=True, editable=False, max_length=200)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("login", models.CharField(blank=True, max_length=200, verbose_name="username")),
                (
                    "student_id",
                    models.CharField(blank=True, max_length=200, verbose_name="student ID"),
                ),
                ("lms_keys", models.JSONField(blank=True, default=dict)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("roster", "From a roster"),
                            ("link", "Joined by link"),
                            ("staff", "Added by staff"),
                            ("lti", "From the LMS"),
                            ("simulated", "Simulated"),
                        ],
                        default="staff",
                        max_length=12,
                    ),
                ),
                ("is_matched", models.BooleanField(default=False)),
                (
                    "invitation_code",
                    models.CharField(
                        default=chainmark.courses.models.new_code, editable=False, max_length=16
                    ),
                ),
                ("invited_at", models.DateTimeField(blank=True, null=True)),
                ("dropped_at", models.DateTimeField(blank=True, null=True)),
                ("extra_time", models.PositiveSmallIntegerField(default=0)),
                ("extra_days", models.PositiveSmallIntegerField(default=0)),
                ("is_preview", models.BooleanField(default=False)),
                ("is_simulated", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="enrolments",
                        to="courses.course",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="enrolments",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("grade", "Grades"),
                            ("deadline", "Deadlines"),
                            ("assignment", "Assignments"),
                            ("people", "People"),
                            ("course", "Course"),
                        ],
                        max_length=12,
                    ),
                ),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("assignment_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="courses.course",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="courses.enrolment",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="InvitationMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("site_url", models.CharField(max_length=300)),
                ("taken_at", models.DateTimeField(null=True)),
                ("failure", models.CharField(blank=True, max_length=200)),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail",
                        to="courses.enrolment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RosterUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("filename", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "uploader",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.enrolment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sections",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="enrolment",
            name="sections",
            field=models.ManyToManyField(blank=True, related_name="members", to="courses.section"),
        ),
        migrations.AddConstraint(
            model_name="section",
            constraint=models.UniqueConstraint(fields=("course", "name"), name="unique_section"),
        ),
        migrations.AddIndex(
            model_name="enrolment",
            index=models.Index(
                fields=["course", "sort_key"], name="courses_enr_course__215d25_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="enrolment",
            constraint=models.UniqueConstraint(
                fields=("user", "course", "is_preview"), name="one_seat_each"
            ),
        ),
    ]
