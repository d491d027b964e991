#pragma once

#include "engine/options/options.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class Document;
class FrontierPlot;
class RuleEditor;
class TypeMap;

/// The policy's rules, what they make of each tensor and of memory, and the search for a better one.
class PrecisionPanel : public QWidget {
    Q_OBJECT

public:
    explicit PrecisionPanel(Document& document);

private:
    [[nodiscard]] QWidget* make_search();
    [[nodiscard]] bool seeks_bits() const;
    /// Adds the search's own options. Throws an Error that names one whose text is no value for it.
    void fill_in(RunOptions& options) const;
    void show_abilities();
    void show_plan();

    Document* document_;
    RuleEditor* rules_;
    QWidget* bar_;
    TypeMap* map_;
    QLabel* heading_;
    QLabel* summary_;
    QLineEdit* max_error_;
    QLineEdit* file_size_;
    QComboBox* goal_;
    QCheckBox* keep_state_;
    QPushButton* search_ = nullptr;
    FrontierPlot* frontier_;
    QLabel* status_;
};

} // namespace vernier::views
