"""matplotlib's backend in an assignment with a manually graded answer. Only matplotlib loads it."""

from matplotlib.backends.backend_agg import FigureCanvasAgg

from .gallery import GALLERY

FigureCanvas = FigureCanvasAgg
show = GALLERY.show
