#include "views/evaluate/evaluate_page.h"

#include "views/document/document.h"
#include "views/engine_words.h"
#include "views/findings_page.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/words.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QRegularExpression>
#include <QSplitter>
#include <QTabWidget>
#include <QTableWidget>

namespace vernier::views {
namespace {

/// Of the answers that are exactly right, as "85%".
QString share_right(const Scoring& scoring, bool of_base) {
    const auto right = std::ranges::count_if(scoring.predictions, [&](const Prediction& each) {
        return (of_base ? each.base.value_or(Answer{}) : each.answer).text == each.expected;
    });
    return QString::number(100 * Share{right, std::ssize(scoring.predictions)}.value(), 'f', 0) + '%';
}

/// How many characters every prompt begins and ends with, in whole lines and tags. Those are the chat template's.
std::pair<qsizetype, qsizetype> shared_ends(const std::vector<Prediction>& predictions) {
    if (predictions.size() < 2) {
        return {};
    }
    const QString first = qt(predictions.front().prompt);
    qsizetype start = first.size();
    qsizetype end = first.size();
    for (const Prediction& each : predictions) {
        const QString other = qt(each.prompt);
        start = std::min<qsizetype>(start, std::ranges::mismatch(first, other).in1 - first.begin());
        end = std::min<qsizetype>(end, std::mismatch(first.rbegin(), first.rend(), other.rbegin(), other.rend()).first -
                                           first.rbegin());
    }
    const qsizetype tail = first.indexOf(QRegularExpression("[<\n]"), std::max(start, first.size() - end));
    return {first.left(start).lastIndexOf('\n') + 1, tail < 0 ? 0 : first.size() - tail};
}

bool has_answers(const std::optional<Scoring>& scoring) {
    return scoring && !scoring->predictions.empty();
}

} // namespace

EvaluatePage::EvaluatePage(Document& document)
    : document_(&document),
      loss_(new Tile("loss_change", tr("Validation loss"))),
      right_(new Tile("right_change", tr("Right answers"))),
      changes_(new Tile("rows_changed", tr("Rows better, and worse"))),
      divergence_(new Tile("divergence", tr("Change on general text (KL)"))),
      sections_(new QTabWidget),
      scores_(new FindingsPage("scores", {})),
      changed_(read_only_table("changed_rows", tr("Rows that changed"))) {
    sections_->tabBar()->setAccessibleName(tr("Findings"));
    sections_->addTab(scores_, in_windows_words("Scores"));
    changed_->setColumnCount(6);
    changed_->setHorizontalHeaderLabels(
        {tr("Row"), tr("Change"), tr("Prompt"), tr("Expected"), tr("Before"), tr("After")});
    changed_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    changed_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    changed_->horizontalHeader()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    findings_ = split(Qt::Vertical, sections_, titled({plain_label(changed_->accessibleName(), "strong")}, changed_),
                      {1000, 1000});

    QVBoxLayout* layout = page_layout(*this);
    layout->addLayout(make_controls());
    layout->addWidget(status_);
    layout->addLayout(row_of({loss_, right_, changes_, divergence_}));
    layout->addWidget(findings_, 1);
    layout->addStretch();
    document.scoring.watch(this, &EvaluatePage::show_scoring);
    document.run.watch(this, &EvaluatePage::show_conclusion);
    document.can.watch(this, &EvaluatePage::show_conclusion);
    document.statuses.watch(this, &EvaluatePage::show_conclusion);
}

QLayout* EvaluatePage::make_controls() {
    auto* choices = new QLineEdit;
    choices->setObjectName("score_choices");
    choices->setAccessibleName(OptionsDocument::label_of("choices"));
    choices->setPlaceholderText(tr("For multiple choice: A,B,C,D"));
    choices->setToolTip(option_tip("choices"));
    choices->setFixedWidth(14 * fontMetrics().height());
    auto* row = new QHBoxLayout;
    row->addWidget(heading_, 1);
    row->addWidget(choices);
    QPushButton* score = add_button(*row, "score", tr("Score"), [this, choices] {
        Q_EMIT document_->requests.score(choices->text().trimmed().toStdString());
    });
    document_->can.watch(this, [this, score] { score->setEnabled(document_->can->use_run); });
    return row;
}

void EvaluatePage::show_conclusion() {
    const TrainResult& result = document_->progress->result;
    const std::optional<double> before = result.first_validation_loss;
    const std::optional<double> after = document_->run->has_result ? result.saved_validation_loss() : std::nullopt;
    loss_->set_figure(before && after ? QStringLiteral("%1 → %2").arg(*before, 0, 'f', 3).arg(*after, 0, 'f', 3)
                                      : QString());
    if (const std::optional<Scoring>& scoring = *document_->scoring; scoring && has_answers(scoring)) {
        heading_->setText(tr("It now answers %1 of unseen prompts exactly; before, %2")
                              .arg(share_right(*scoring, false), share_right(*scoring, true)));
    } else if (before && after) {
        heading_->setText(*after < *before ? tr("It predicts unseen rows better than before")
                                           : tr("It predicts unseen rows no better than before"));
    } else if (document_->can->is_training()) {
        heading_->setText(tr("The run is still training"));
    } else {
        heading_->setText(document_->run->has_result ? tr("This run held no rows out") : tr("Train a model first"));
    }
    const Status status = document_->status_of(Activity::Scoring);
    set_role(*status_, status.is_error ? "error" : "note");
    status_->setText(
        status.text.isEmpty()
            ? tr("Scoring asks the model the questions that it was not trained on, before and after the run.")
            : status.text);
}

void EvaluatePage::show_scoring() {
    const Scoring scoring = document_->scoring->value_or(Scoring{});
    const bool is_scored = has_answers(*document_->scoring);
    findings_->setVisible(is_scored);
    while (sections_->count() > 1) {
        delete sections_->widget(1);
    }
    std::vector<report::Section> sections = is_scored ? scoring_sections(scoring) : std::vector<report::Section>{};
    std::erase_if(sections, [](const report::Section& each) { return each.heading == "Rows that changed"; });
    for (const report::Section& section : sections) {
        if (&section == &sections.front()) {
            scores_->set_findings(section);
            continue;
        }
        auto* page = new FindingsPage("confusion", {});
        page->set_findings(section);
        sections_->addTab(page, in_windows_words(section.heading).replace('&', "&&"));
    }
    right_->set_figure(is_scored ? share_right(scoring, true) + " → " + share_right(scoring, false) : QString());
    divergence_->set_figure(scoring.divergence ? tr("%1 nats").arg(*scoring.divergence, 0, 'g', 2) : QString());
    show_changes(scoring);
    show_conclusion();
}

void EvaluatePage::show_changes(const Scoring& scoring) {
    std::vector<const Prediction*> rows = changed_rows(scoring, false);
    const auto worse = std::ssize(rows);
    std::ranges::copy(changed_rows(scoring, true), std::back_inserter(rows));
    changes_->set_figure(scoring.predictions.empty() ? QString()
                                                     : tr("%L1 and %L2").arg(std::ssize(rows) - worse).arg(worse));
    const auto [start, end] = shared_ends(scoring.predictions);
    changed_->setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < changed_->rowCount(); ++row) {
        const Prediction& each = *rows[row];
        const QStringList cells{QString::number(each.row),
                                row < worse ? tr("worse") : tr("better"),
                                qt(each.prompt).mid(start).chopped(std::min(end, qt(each.prompt).size() - start)),
                                qt(each.expected),
                                qt(each.base.value_or(Answer{}).text),
                                qt(each.answer.text)};
        for (int column = 0; column < cells.size(); ++column) {
            auto* cell = new QTableWidgetItem(cells[column].simplified());
            cell->setToolTip(Qt::convertFromPlainText(cells[column], Qt::WhiteSpaceNormal));
            changed_->setItem(row, column, cell);
        }
    }
}

} // namespace vernier::views
