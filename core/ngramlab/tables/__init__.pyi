from .decoding import read_text as read_text
from .layout import find_layout as find_layout
from .reading import is_text as is_text
from .reading import one_source as one_source
from .reading import read_table as read_table
from .settings import TableSettings as TableSettings
from .table import Column as Column
from .table import Table as Table
