"""The parts of `screen --cluster`. They need the `cluster` extra."""

from trusttrace.extras import require_extra

require_extra("cluster", "--cluster")
