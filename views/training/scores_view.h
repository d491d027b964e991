#pragma once

#include "views/findings_page.h"

class QComboBox;
class QLineEdit;
class QPushButton;

namespace vernier::views {

/// Asks for a run's answers to be scored, and shows a section of the result at a time.
class ScoresView : public QWidget {
    Q_OBJECT

public:
    explicit ScoresView(QWidget* parent = nullptr);

    /// The columns of multiple choice in the form's data. If there are none, the run's held-out prompts are answered.
    [[nodiscard]] std::string choices() const;
    void set_can_score(bool can);
    void clear();
    void add_section(const report::Section& section);

Q_SIGNALS:
    void score_requested();

private:
    QLineEdit* choices_;
    QComboBox* parts_;
    FindingsPage* page_;
    QPushButton* start_ = nullptr;
    std::vector<report::Section> sections_;
};

} // namespace vernier::views
