"""A submodule whose origin is a folder on disk."""

from tests.support.repo import Repo


def add_submodule(repo, folder, files, tmp_path_factory):
    """Commits it, and gives its checkout."""
    origin = Repo(tmp_path_factory.mktemp("submodule"))
    for name, text in files.items():
        origin.write(name, text)
    origin.commit()
    repo.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin.path, folder)
    repo.commit()
    return Repo(repo / folder)
