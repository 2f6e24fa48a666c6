import ssl

from avito_parser.sandbox.llm import KEY, SandboxLLM
from avito_parser.sandbox.market import Market
from avito_parser.sandbox.proxy import SandboxProxy
from avito_parser.sandbox.shop import SandboxShop
from avito_parser.sandbox.site import Site


class Sandbox:
    """The site, its proxies and the LLM, all running."""

    def __init__(self, proxies: int = 3, tls: ssl.SSLContext | None = None) -> None:
        self.market = Market()
        self.site = Site(self.market, tls)
        self.llm = SandboxLLM()
        self.shop = SandboxShop()
        self.ports = {self.site.server_port, self.llm.server_port, self.shop.server_port}
        self.proxies = [SandboxProxy(index, self.ports) for index in range(proxies)]

    @property
    def settings(self) -> dict[str, str]:
        return {
            "AVITO_BASE_URL": self.site.url,
            "STPARTS_BASE_URL": self.shop.url,
            "AI_BASE_URL": self.llm.url,
            "GEMINI_API_KEY": KEY,
        }

    @property
    def proxy_list(self) -> str:
        return "\n".join(proxy.line for proxy in self.proxies)

    def close(self) -> None:
        for server in (*self.proxies, self.site, self.llm, self.shop):
            server.close()
