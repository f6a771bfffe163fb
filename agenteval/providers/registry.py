"""Providers by name. Each is imported only when a call is really made."""

from importlib import import_module

from agenteval.files.garbage_collector import quick_import
from agenteval.providers.base import Provider, ProviderError

_CLASSES = {
    "anthropic": ("anthropic_api", "AnthropicProvider"),
    "openai": ("openai_api", "OpenAIProvider"),
    "local": ("local", "LocalProvider"),
    "claude-code": ("claude_code", "ClaudeCodeProvider"),
}
# The packages that each optional provider needs; the extra has the provider's name.
EXTRAS = {"openai": ("openai",), "local": ("mistralrs", "huggingface_hub")}


def open_provider(name: str) -> Provider:
    module, class_name = _CLASSES[name]
    try:
        with quick_import():
            provider: Provider = getattr(import_module(f"agenteval.providers.{module}"), class_name)()
    except ModuleNotFoundError as error:
        if error.name in EXTRAS.get(name, ()):
            install = (
                f"Install agenteval with its '{name}' extra, such as pip install \".[{name}]\" in a clone"
            )
            raise ProviderError("access", f"the {name} provider is not installed. {install}") from None
        raise
    return provider
