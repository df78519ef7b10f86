"""How much a sitting holds."""

# All these were chosen by judgement.
MOST_CARDS = 24  # on reviews. New items fill a sitting up to as many, before repeats
STRAY_REVIEWS = 5  # so few are not worth a sitting of their own
FEWEST_CARDS_ON_NEW_ITEMS, MOST_CARDS_ON_NEW_ITEMS = 9, 18
ITEMS_PER_REPEAT = 4  # repeats leave room for going back to mistakes
MOST_SPARE_SHARE = 0.5  # of the questions, however many a learner misses
AHEAD = 10  # items in a sitting when nothing is due or new
