"""Physics benchmarks whose gold answers are checked by a second method.

Solvers import this module, so it stays free of heavy imports.
"""

from physassay.errors import AssayError, DomainError
from physassay.estimate import Estimate

__version__ = "0.2.0"
__all__ = ["AssayError", "DomainError", "Estimate", "__version__"]
