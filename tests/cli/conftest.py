import pytest

from sniffarr.cli import main


@pytest.fixture
def tool(monkeypatch, capsys):
    """Runs a tool in this process, which saves a start-up. Gives its status, output and complaints."""
    monkeypatch.setattr(main.gc, "freeze", lambda: None)
    monkeypatch.setattr(main.gc, "set_threshold", lambda *_: None)

    def run(*arguments, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, str(value))
            return main.run(list(map(str, arguments))), *capsys.readouterr()

    return run
