"""Takes over the table of scores from the synonyms app."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('students', '0001_initial'),
        ('synonyms', '0002_scores'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    adopted = [
        migrations.CreateModel(
            name='Score',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('current', models.BooleanField(default=True)),
                ('model', models.CharField(max_length=100)),
                ('level', models.PositiveSmallIntegerField()),
                ('p1', models.FloatField()),
                ('p2', models.FloatField()),
                ('p3', models.FloatField()),
                ('p4', models.FloatField()),
                ('confidence', models.FloatField()),
                ('note', models.CharField(blank=True, max_length=20)),
                ('read_as', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('corrected_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='students.event')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('model', 'staff')), fields=['event'], name='corrections')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('current', True)), fields=('event',), name='one_current_score'), models.CheckConstraint(condition=models.Q(('level__range', (1, 4))), name='score_has_a_level')],
            },
        ),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=adopted)]
