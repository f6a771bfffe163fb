"""Claude on Google Cloud's Vertex AI."""

import os
from typing import Any

import anthropic
import google.auth
import requests  # noqa: F401 - google.auth renews tokens with it, and would miss it only at the first call
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError

from agenteval.providers.anthropic_api import AnthropicProvider
from agenteval.providers.base import ProviderError

_TOKEN = "CLOUDSDK_AUTH_ACCESS_TOKEN"  # gcloud's own variable; the SDK has none for a token
_NO_CREDENTIALS = (
    "no Google Cloud credentials were found. Run `gcloud auth application-default login`, "
    f"or set GOOGLE_APPLICATION_CREDENTIALS or {_TOKEN}"
)


class VertexProvider(AnthropicProvider):
    prefix, key = "ANTHROPIC_VERTEX", "the Google Cloud credentials"
    batches, client_edits_body = False, True
    credential_errors = (*AnthropicProvider.credential_errors, GoogleAuthError)

    def connect(self, **options: Any) -> Any:
        if not os.environ.get("CLOUD_ML_REGION"):
            raise ProviderError("access", "no region is named. Set CLOUD_ML_REGION, such as to global")
        return anthropic.AsyncAnthropicVertex(access_token=os.environ.get(_TOKEN) or None, **options)

    def check(self) -> None:
        client = self.client
        if not (client.access_token or client.credentials or "authorization" in self.header_names()):
            try:
                found = google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])
            except self.credential_errors as error:
                named = os.environ.get("GOOGLE_APPLICATION_CREDENTIALS")
                if isinstance(error, DefaultCredentialsError) and not named:
                    raise ProviderError("no_key", _NO_CREDENTIALS) from None
                raise self.unusable(error) from None
            client.project_id, client.credentials = client.project_id or found[1], found[0]
        if not client.project_id:
            raise ProviderError("access", "no project is named. Set ANTHROPIC_VERTEX_PROJECT_ID")
