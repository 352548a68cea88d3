import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import handweb.vault.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("subjects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FoundScanner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("device", models.CharField(max_length=200)),
                ("model", models.CharField(max_length=200)),
                ("has_twin", models.BooleanField()),
            ],
            options={
                "ordering": ["device"],
            },
        ),
        migrations.CreateModel(
            name="Scan",
            fields=[
                ("wrapped_key", models.BinaryField(default=handweb.vault.models.new_wrapped_key)),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("upload", "Upload"),
                            ("camera", "Camera"),
                            ("scanner", "Scanner"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for the scanner"),
                            ("arrived", "Arrived"),
                            ("measured", "Measured"),
                            ("refused", "Refused"),
                        ],
                        db_index=True,
                        max_length=10,
                    ),
                ),
                ("problem", models.CharField(blank=True, max_length=30)),
                ("advice", models.TextField(blank=True)),
                (
                    "dpi",
                    models.FloatField(help_text="As a driver or a person stated it.", null=True),
                ),
                (
                    "tagged_dpi",
                    models.FloatField(help_text="As the file claims. Only ever shown.", null=True),
                ),
                (
                    "sealed_name",
                    models.BinaryField(help_text="Files are often named after people."),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="A keyed hash of the pixels.", max_length=64
                    ),
                ),
                ("synthetic", models.BooleanField(default=False)),
                ("has_image", models.BooleanField(default=False)),
                ("has_preview", models.BooleanField(default=False)),
                (
                    "progress",
                    models.FloatField(default=0, help_text="Of the scanner, from 0 to 1."),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("watched_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "claimed",
                    models.BooleanField(default=False, help_text="Its station has started on it."),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        help_text="When its station must next be heard from.", null=True
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="scans",
                        to="jobs.job",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scans",
                        to="subjects.subject",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Station",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("local", "On the site's computer"),
                            ("remote", "On another computer"),
                            ("virtual", "Virtual, with synthetic hands"),
                        ],
                        default="local",
                        max_length=10,
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="in use")),
                (
                    "device",
                    models.CharField(blank=True, max_length=200, verbose_name="SANE address"),
                ),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "has_twin",
                    models.BooleanField(
                        default=False, help_text="Its computer has two of this model."
                    ),
                ),
                (
                    "dpi",
                    models.PositiveSmallIntegerField(
                        default=150,
                        help_text="In dpi. More than 150 takes longer, and a hand has to keep still throughout.",
                        validators=[
                            django.core.validators.MinValueValidator(50),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="resolution",
                    ),
                ),
                (
                    "options",
                    models.TextField(
                        blank=True,
                        help_text="Seldom needed. One name=value a line, by the names that scanimage -A lists.",
                        max_length=2000,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\s*([\\w-]+ *=[^\\0\\r\\n]*([\\r\\n]\\s*|\\Z))*\\Z",
                                "Write each option as name=value, on a line.",
                            )
                        ],
                        verbose_name="driver options",
                    ),
                ),
                ("key_hash", models.CharField(blank=True, max_length=64)),
                (
                    "pair_by",
                    models.DateTimeField(help_text="While set, the key can only pair.", null=True),
                ),
                ("seen_at", models.DateTimeField(null=True)),
                ("check_result", models.JSONField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                (
                    "check_scan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="capture.scan",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="scan",
            name="station",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="scans",
                to="capture.station",
            ),
        ),
    ]
