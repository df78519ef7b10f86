"""From a model file to the model, whichever family it is of."""

import zipfile
import zlib

from models_pkt import storage
from models_pkt.errors import ModelError
from models_pkt.lexicon import Lexicon, LexiconItem
from models_pkt.model import Epoch, Model
from models_pkt.registry import family

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError
)  # fmt: skip


def load(file: storage.File) -> Model:
    try:
        header, arrays = storage.read(file)
        items = (
            LexiconItem(i["prompt"], tuple(i["answers"]), i["lemma"], tuple(i["tags"]), i["quiz"])
            for i in header["deck"]
        )
        name = header["model"]
        deck = Lexicon(tuple(items), tuple(map(str, header.get("endings", ()))))
        model = family(name).restore(name, deck, header["settings"], arrays)
        model.curve = [Epoch(*point) for point in header["curve"]]
    except ModelError:
        raise
    except _DAMAGE as error:
        raise ModelError("This is not a Melil model file, or it is damaged.") from error
    return model
