"""`physassay doctor` on keys and the DVC remote. tests/cluster has the scheduler."""

import pytest


@pytest.mark.bubblewrap
def test_a_missing_key_is_named_and_a_present_one_is_not_shown(project):
    project.configure(models=["openai/gpt-5", "anthropic/claude-opus-4-1"])
    (project / ".env").write_text("OPENAI_API_KEY=dummy-openai-key\n")
    said = project.assay("doctor", ok=False).text
    assert "openai/gpt-5: has what it needs" in said
    assert "ANTHROPIC_API_KEY is not set" in said
    assert "dummy-openai-key" not in said


@pytest.mark.bubblewrap
@pytest.mark.git
@pytest.mark.slow
def test_the_remote_is_asked(project, tmp_path):
    project.assay("private", "init", tmp_path / "vault")
    project.run("dvc", "repro", "gold")
    assert "the DVC remote answers. Run `dvc push`" in project.assay("doctor").out
    (project / ".dvc/config.local").unlink()
    assert "the DVC remote fails" in project.assay("doctor", ok=False).out
