"""The environment that jobs inherit from the Hub."""

from collections.abc import Mapping

# The variables from which libpq learns whom to log in as, where, and with what.
_LOGIN = {
    *("PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE"),
    *("PGSERVICE", "PGSERVICEFILE", "PGSYSCONFDIR", "PGSSLCERT", "PGSSLKEY", "PGOPTIONS"),
}


def without_credentials(
    environment: Mapping[str, str], token: str, database: str | None
) -> dict[str, str]:
    """All but what would let a job act as the Hub, or log in to its database."""
    secrets, login = ([token, database], _LOGIN) if database else ([token], set())
    return {
        name: value
        for name, value in environment.items()
        if not (name.startswith("TOCKWORK_") or name in login)
        and not any(secret in value for secret in secrets)
    }
