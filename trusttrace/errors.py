"""Every failure that we expect. A message says what was wrong, where, and what to do next."""


class TrustTraceError(Exception):
    """The base of the family. `exit_code` is what the command line exits with."""

    exit_code = 1


class InputError(TrustTraceError):
    """A file, an option or a setting is wrong. Nothing was changed."""

    exit_code = 2


class NotFoundError(InputError):
    """The graph holds no such worker, requester, ring or run."""


class DatabaseError(TrustTraceError):
    """Neo4j refused or failed a request."""


class UnavailableError(DatabaseError):
    """Neo4j can't be reached, or went away."""


class MissingExtraError(TrustTraceError, ImportError):
    """A library is needed that only an extra installs."""


class BusyError(TrustTraceError):
    """Another job is writing to the graph."""


class HeldError(TrustTraceError):
    """A run would change implausibly many verdicts, and waits for a person to accept it."""

    exit_code = 3
