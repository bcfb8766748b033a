"""Makes HTTP connections to Hadoop's daemons."""

from typing import Any

import urllib3


class Connections(urllib3.PoolManager):
    """Calls 127.0.0.1 wherever an address or a redirect names localhost.

    Hadoop listens on IPv4. For localhost, Windows tries ::1 first, and takes two seconds to give that up.
    """

    def connection_from_host(
        self,
        host: str | None,
        port: int | None = None,
        scheme: str | None = "http",
        pool_kwargs: dict[str, Any] | None = None,
    ) -> urllib3.HTTPConnectionPool:
        # HTTPS keeps the name, which the certificate must match.
        if (scheme, host) == ("http", "localhost"):
            host = "127.0.0.1"
        return super().connection_from_host(host, port, scheme, pool_kwargs)
