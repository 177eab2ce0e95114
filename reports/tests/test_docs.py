import re
from pathlib import Path

from iroracle.dialect import Dialect
from iroracle_conformance.documented import read_case
from iroracle_conformance.stated import oracle_disagrees
from iroracle_reports.reference import reference_pages

DOCS = Path(__file__).parents[2] / "docs"


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_generated_pages_are_up_to_date():
    for path, text in reference_pages(DOCS.parent).items():
        assert path.read_text() == text, "run: python -m iroracle_reports.reference"


def test_each_link_between_pages_leads_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([-\w./]*)#?([-\w]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            anchors = {re.sub(r"[^-\w ]", "", each.lower()).replace(" ", "-") for each in headings}
            assert not anchor or anchor in anchors, (page.name, file, anchor)


def test_the_python_example_holds():
    example = first_block("oracle.md", "python")
    assert "assert result.flags" in example
    exec(example, {})


def test_the_example_case_holds(tmp_path):
    (tmp_path / "case.toml").write_text(first_block("formats.md", "toml"))
    assert oracle_disagrees(read_case(tmp_path / "case.toml", "case"), Dialect()) is None
