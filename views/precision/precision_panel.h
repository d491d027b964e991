#pragma once

#include "engine/results/plan_report.h"
#include "engine/results/precision_search.h"
#include "views/policy_document.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class Focus;
class FrontierPlot;
class RuleEditor;
class TypeMap;

/// The policy's rules, what they make of each tensor and of memory, and the search for a better one.
class PrecisionPanel : public QWidget {
    Q_OBJECT

public:
    enum class State : std::uint8_t { Editable, Ready, Searching, Locked };

    PrecisionPanel(PolicyDocument& document, Focus& focus, QWidget* parent = nullptr);

    void set_state(State state);
    /// As an edit that can be undone.
    void load_policy_file(const QString& path);
    /// Adds the search's own options. Throws an Error that names one whose text is no value for it.
    void fill_in(RunOptions& options) const;

    void set_report(const PlanReport& report);
    /// For a policy that has no plan, so that the last one's is not taken for it.
    void clear_report();
    /// Applies the winner, as an edit that can be undone.
    void show_search(const SearchResult& result);
    void set_status(const QString& text);
    /// Forgets all that was of one model.
    void clear();

Q_SIGNALS:
    void search_requested();
    void stop_requested();
    void failed(const QString& message);

private:
    [[nodiscard]] QWidget* make_search();
    [[nodiscard]] bool seeks_bits() const;

    PolicyDocument* document_;
    RuleEditor* rules_;
    TypeMap* map_;
    QLabel* summary_;
    QLineEdit* max_error_;
    QLineEdit* file_size_;
    QComboBox* goal_;
    QCheckBox* keep_state_;
    QPushButton* search_ = nullptr;
    QPushButton* stop_ = nullptr;
    FrontierPlot* frontier_;
    QLabel* status_;
    ErrorModel error_model_;
};

} // namespace vernier::views
