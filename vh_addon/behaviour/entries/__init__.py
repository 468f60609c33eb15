"""The built-in vocabulary. Entries need only numpy and what docs/extending.md promises, so checking stays quick."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):  # importing one registers its entries
    import_module(f".{_module.name}", __name__)
