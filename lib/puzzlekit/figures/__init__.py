"""The students' figures: plain data in (for the call tree, a call), a matplotlib figure out.

Data comes from students' code. What can't be drawn raises ValueError with a Dutch message.
"""

from . import style
from .caesar import letter_bars, rotation_scores
from .calls import call_tree
from .inventaris import count_bars, draw_phrases, phrase_grid
from .mendeleev import circles_numbered, circles_puzzle, circles_solved
