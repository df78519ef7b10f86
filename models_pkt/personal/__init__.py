"""The personal model: recall says whether an answer will be right, and associations which wrong one comes."""

from models_pkt.personal.files import restore
from models_pkt.personal.model import PersonalLearner, PersonalModel
from models_pkt.personal.shipped import starter
from models_pkt.personal.training import train

__all__ = ["PersonalLearner", "PersonalModel", "restore", "starter", "train"]
