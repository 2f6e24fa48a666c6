"""Local stand-ins for Avito, its proxies and the LLM, for the demo, the tests and the benchmarks."""
