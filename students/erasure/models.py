from django.db import models


class Erasure(models.Model):
    """The mark that an erased learner or account leaves, so that no restore or import brings them back.

    `digest` is a hash of the learner's random label, or of the account's id and moment of creation.
    """

    digest = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.digest
