"""Providers by name. Each is imported only when a call is really made."""

from importlib import import_module
from importlib.util import find_spec

from agenteval.files.garbage_collector import quick_import
from agenteval.providers.base import Provider, ProviderError

_CLASSES = {
    "anthropic": ("anthropic_api", "AnthropicProvider"),
    "bedrock": ("bedrock", "BedrockProvider"),
    "vertex": ("vertex", "VertexProvider"),
    "foundry": ("foundry", "FoundryProvider"),
    "openai": ("openai_api", "OpenAIProvider"),
    "local": ("local", "LocalProvider"),
    "claude-code": ("claude_code", "ClaudeCodeProvider"),
}
# The packages that each optional provider needs; the extra has the provider's name.
EXTRAS = {
    "openai": ("openai",),
    "local": ("mistralrs", "huggingface_hub"),
    "bedrock": ("boto3", "botocore"),
    "vertex": ("google.auth", "requests"),
}


def is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except ModuleNotFoundError:  # the parent of a dotted name
        return False


def has_key(name: str) -> bool:
    """Whether the provider takes a key or a login, and is not known to lack it."""
    try:
        open_provider(name).check()
    except ProviderError as error:
        return error.kind != "no_key"
    return name != "local"


def open_provider(name: str) -> Provider:
    module, class_name = _CLASSES[name]
    try:
        with quick_import():
            provider: Provider = getattr(import_module(f"agenteval.providers.{module}"), class_name)()
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] in {each.partition(".")[0] for each in EXTRAS.get(name, ())}:
            install = (
                f"Install agenteval with its '{name}' extra, such as pip install \".[{name}]\" in a clone"
            )
            raise ProviderError("access", f"the {name} provider is not installed. {install}") from None
        raise
    return provider
