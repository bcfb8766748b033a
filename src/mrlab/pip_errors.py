"""Names the cause in the output of a pip that failed. The launcher uses this before any library is installed."""

import os
import re

MIRROR = "MRLAB_PIP_MIRROR"


def machine_trouble(printed: str, *, ran_here: bool = True) -> tuple[str, str] | None:
    """Returns the cause and the advice, if the fault lies with pip's machine and not with the packages."""
    if re.search(r"ProxyError|proxy-connection-failed|[Cc]onnect to (the )?proxy", printed):
        refusal = re.search(r"Tunnel connection failed: (\d+[\w ]*)", printed)
        return _proxy_trouble(f"answers {refusal[1]}" if refusal else "does not answer", ran_here)
    if place := re.search(r"OSError.*(?:Permission denied|Read-only file system|Access is denied): '(.*)'", printed):
        return f"pip may not write to {place[1]}.", "Make that folder writable."
    if "No space left on device" in printed:
        return "The disk is full.", "Free some space, and run this again."
    return None


def _proxy_trouble(what: str, ran_here: bool) -> tuple[str, str]:
    from urllib.request import getproxies

    proxies = getproxies()
    address = os.environ.get("PIP_PROXY") or proxies.get("https") or proxies.get("all") or proxies.get("http")
    if not (address and ran_here):
        settings = "pip's settings" if ran_here else "the settings of Docker or of the cluster"
        return f"pip is set to use a proxy that {what}.", f"Start the proxy, or take it out of {settings}."
    variables = sorted(name for name, value in os.environ.items() if value == address and "PROXY" in name.upper())
    source = " and ".join(variables) or "the system's network settings"
    without_password = re.sub(r"[^/]*@", "", address)
    return f"The proxy {without_password} {what}.", f"It is set in {source}. Start the proxy, or remove that setting."
