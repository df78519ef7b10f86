"""List the words that are never offered as a correction, in crude.txt.

python -m scoring.derive.crude /usr/share/wordnet
"""

import re
import sys
from pathlib import Path

from scoring.derive.wordnet import PARTS
from scoring.lexicon.crude import PATH
from scoring.lexicon.spelling import frequency_ranks
from scoring.lexicon.wordnet import wordnet

# The offsets of WordNet 3.0's usage domains: obscenity, ethnic slur and disparagement.
DOMAINS = re.compile(r";u (07124340|06718862|06717170) n")
MARKED = re.compile(
    r"obscene (term|word)|vulgar (slang|term)|offensive (term|name)|ethnic slur|slang for sex"
)
# Model-written: those that WordNet lacks, leaves unmarked, or lists first in a harmless sense.
UNMARKED = """
    anal anus arse ass bastard bitch blowjob bollocks boner boob booby bugger bum butt chink clit clitoris
    cock coon crap crappy cum cunnilingus damn dick dike dildo douche dyke ejaculate erection fag faggot
    fanny fart fellatio goddamn gook homo hooker horny hussy incest jizz masturbate masturbation milf negro
    negress nipple orgasm orgy pecker penis pimp piss poof poop porn porno prick pube pussy queer rape
    rapist retard scrotum semen sex sexy shag shitty skank slag slut slutty sod sodomy spastic sperm spunk
    squaw testicle tit titty tosser tranny turd vagina vulva wank wanker whore willy
""".split()  # noqa: SIM905
ROOTS = re.compile(
    "fuck|shit|cunt|(?<!s)nigg(?!ard|l)|whore|bitch|wank(?<!swank)|cocksuck|asshole|dickhead|porn"
)


def main(folder: Path) -> None:
    net = wordnet()
    lines = [
        line
        for name in PARTS.values()
        for line in (folder / f"data.{name}").read_text(encoding="latin-1").splitlines()
        if not line.startswith(" ")
    ]
    marked = {sense for sense, line in enumerate(lines) if DOMAINS.search(line) or MARKED.search(line)}
    crude = {word for word in net.words if net.senses(word)[0] in marked} | set(UNMARKED)
    words = filter(str.isalpha, {*net.words, *frequency_ranks(), *UNMARKED})
    found = [
        word
        for word in words
        if ROOTS.search(word) or crude & {word, *net.lemmas(word)[:1], word.removesuffix("s")}
    ]
    PATH.write_text("\n".join(sorted(found)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
