"""Where the author's statements stand among a manuscript's drafted sentences."""

from report.test_manuscript import main_blocks, manuscript

from reportgen.report.document import Paragraph


def paragraphs(**about):
    built = manuscript(about=about)
    return [built.plain(block.text) for block in main_blocks(built) if isinstance(block, Paragraph)]


def test_the_reason_for_a_model_follows_its_description():
    text = " ".join(paragraphs(model_rationale="It is easy to apply."))
    assert text.index("The model was a logistic regression") < text.index("It is easy to apply.")


def test_cutoffs_and_fairness_do_not_run_on_from_another_topic():
    assert "They are examples. We split by sex." in paragraphs(
        thresholds="They are examples.", fairness="We split by sex."
    )
