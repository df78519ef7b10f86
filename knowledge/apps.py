from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "knowledge"
    label = "tracing"  # stored databases and backups name its tables and migrations so
