"""Finding an open model's files: in a folder, in the Hugging Face cache, or by downloading them.

Only JSON, a chat template and safetensors are fetched or read, so a model cannot bring code with it.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors

from agenteval.core.escape import one_line
from agenteval.files.paths import expanded
from agenteval.providers.base import ProviderError

_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG = "config.json", "tokenizer.json", "tokenizer_config.json"
_TEMPLATES = ("chat_template.jinja", "chat_template.json")
_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"


def model_folder(name: str) -> Path:
    """A folder that holds a whole chat model. One that is already downloaded needs no network."""
    folder = expanded(name)
    if not folder.is_dir():
        if name.startswith((".", "~")) or folder.is_absolute() or folder.exists() or len(folder.parts) > 2:
            raise ProviderError("model", "no such folder. Name a model's folder, or a Hugging Face id")
        folder = _from_hub(name)
    if lacking := _lacking(folder):
        raise ProviderError(
            "model",
            f"it lacks {', '.join(lacking)}. Name an instruction-tuned model with safetensors weights; "
            "serve a GGUF file with llama.cpp or Ollama, and use the openai provider",
        )
    return folder.absolute()


def control_tokens(folder: Path) -> list[str]:
    """The strings that the tokenizer reads as markup, such as the end of a turn."""
    added = _read(folder / _TOKENIZER).get("added_tokens") or []
    return [token["content"] for token in added if token.get("special")]


def _lacking(folder: Path) -> list[str]:
    wanted = [_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG, *_weights(folder)]
    lacking = [name for name in wanted if not (folder / name).is_file()]
    if lacking or any((folder / name).is_file() for name in _TEMPLATES):
        return lacking
    return [] if _read(folder / _TOKENIZER_CONFIG).get("chat_template") else ["a chat template"]


def _weights(folder: Path) -> list[str]:
    shards = _read(folder / _INDEX).get("weight_map", {}).values() if (folder / _INDEX).is_file() else ()
    names = {Path(shard).name for shard in shards}
    return sorted(name for name in names if name.endswith(".safetensors")) or [_WEIGHTS]


def _from_hub(name: str) -> Path:
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, _CONFIG)
        if isinstance(cached, str) and not _lacking(Path(cached).parent):
            return Path(cached).parent
        return _download(name)
    except ProviderError:
        raise
    except errors.HFValidationError:
        cause = "this is neither a folder nor a Hugging Face id, which reads owner/name"
    except errors.GatedRepoError:
        cause = "the model is gated. Accept its terms on Hugging Face, and set HF_TOKEN"
    except Exception as error:  # the library's HTTP client, and so its errors, differ between releases
        if _is_refusal(error):
            cause = "there is no such folder, and Hugging Face offers no such model. Check the id, or set HF_TOKEN"
        else:
            said = one_line(str(error), 200).rstrip(".")
            cause = f"it could not be downloaded ({said}). Check the network, the disk and HF_HUB_OFFLINE"
    raise ProviderError("model", cause)


def _download(name: str) -> Path:
    """One file at a time: the library's own pool of threads would outlast Ctrl-C."""
    folder = Path(huggingface_hub.hf_hub_download(name, _CONFIG)).parent

    def fetch(*files: str) -> None:
        for file in files:
            try:
                huggingface_hub.hf_hub_download(name, file, revision=folder.name)
            except Exception as error:
                if not _is_refusal(error):
                    raise

    fetch(_TOKENIZER, _TOKENIZER_CONFIG, "generation_config.json", *_TEMPLATES, _INDEX)
    fetch(*_weights(folder))  # last, so that a folder with weights has all the rest
    return folder


def _is_refusal(error: BaseException) -> bool:
    """Whether the hub answered, and has no such file for this user."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return any(getattr(response, "status_code", None) in (401, 403, 404) for response in responses)


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(data := json.loads(path.read_bytes()), dict):
            return data
    raise ProviderError("model", f"{path} cannot be read as a JSON object. Download the model again")
