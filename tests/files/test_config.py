import pytest

from agenteval.core.errors import InputError
from agenteval.files.config import configure


def test_arguments_override_variables_which_override_the_file(repo, monkeypatch):
    assert str(configure({}).judge) == "anthropic:claude-sonnet-5-6"
    repo.write("agenteval.yaml", "judge: haiku\nstrict: yes\n")
    assert str(configure({}).judge) == "anthropic:claude-haiku-5-5"
    monkeypatch.setenv("AGENTEVAL_JUDGE", "opus")
    assert str(configure({"judge": None}).judge) == "anthropic:claude-opus-5-6"
    config = configure({"judge": "openai:llama3:8b", "strict": False})
    assert (config.judge.name, config.settings.strict) == ("llama3:8b", False)


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ({"provider": "claude-code"}, "claude-code:claude-sonnet-5-6"),
        ({"tiers": {"Sonnet": "openai:x"}}, "openai:x"),
        ({"tiers": {"sonnet": "haiku"}}, "anthropic:claude-haiku-5-5"),
        ({"provider": "openai", "judge": "llama3:8b"}, "openai:llama3:8b"),
    ],
)
def test_model_names(options, model):
    assert str(configure(options).judge) == model


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"judge": "opnai:x"}, "Did you mean 'openai'"),
        ({"provider": "antropic"}, "--provider.*Did you mean 'anthropic'"),
        ({"provider": "local"}, "--tier sonnet=MODEL"),
        ({"tiers": {"opsu": "x"}}, "--tier.*Did you mean 'opus'"),
        ({"jobs": 0}, "--jobs.*greater than or equal to 1"),
        ({"trials": 201}, "--trials.*200"),
        ({"timeout": float("nan")}, "--timeout"),
        ({"shard": "3/2"}, "--shard"),
        ({"root": "absent"}, "absent: no such folder"),
    ],
)
def test_a_wrong_option_is_named(options, said):
    with pytest.raises(InputError, match=said):
        configure(options).model(options.get("judge", "sonnet"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("jobs: 2\njugde: opus", r"agenteval.yaml:2: 'jugde' is not a known key. Did you mean 'judge'\?"),
        ("acceptance:\n  specNames: [a]", r":2: .*Did you mean 'spec_names'\?"),
        ("prices:\n  x:\n    input: 1\n    ouput: 2", r":4: .*Did you mean 'output'\?"),
        ("jobs: many", r":1: 'jobs' is 'many'"),
        ("format: 2\nnovel: 1", r":1: this is format 2.*Upgrade"),
        ("- a", "must hold keys and values"),
        ("api_key: abc", "not a known key"),
        ("base_url: abc", "not a known key"),
        ("allow_commands: true", "not a known key"),
    ],
)
def test_a_wrong_setting_has_its_line_and_a_remedy(repo, text, said):
    repo.write("agenteval.yaml", text)
    with pytest.raises(InputError, match=said):
        configure({})


def test_the_root_is_the_enclosing_repository(repo, monkeypatch):
    repo.write("a/b/c.txt", "")
    repo.commit()
    monkeypatch.chdir(repo / "a/b")
    assert configure({}).root == repo.path
