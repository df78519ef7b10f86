#!/bin/sh
# Makes sounds/ from the names in pictures.csv. It needs espeak-ng and lame.
# The Italian voice says each letter in one way, so that a name can be spelled by ear.
set -eu
cd "$(dirname "$0")"
tail -n +2 pictures.csv | cut -d, -f2 | while read -r name; do
    espeak-ng -v it -s 120 -z --stdout "$name" | lame --quiet -m m -b 32 - "sounds/$name.mp3"
done
