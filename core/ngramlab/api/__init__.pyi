from .corpora import count as count
from .corpora import explain as explain
from .corpora import words as words
from .correlations import correlate as correlate
from .experiments import check as check
from .experiments import compare as compare
from .experiments import run as run
from .training import train as train
