#pragma once

#include "engine/formats/report/document.h"

#include <QWidget>

#include <optional>

class QHBoxLayout;
class QLabel;
class QTableWidget;

namespace vernier::views {

/// A job's controls, above what it found: some sentences and a table.
class FindingsPage : public QWidget {
    Q_OBJECT

public:
    /// `invitation` stands in until there are findings.
    FindingsPage(const QString& name, QString invitation, QWidget* parent = nullptr);

    [[nodiscard]] QHBoxLayout& controls() { return *controls_; }
    [[nodiscard]] const std::optional<report::Section>& findings() const { return findings_; }
    void set_findings(std::optional<report::Section> findings);

private:
    void show_table(const report::Table& table);

    QString invitation_;
    std::optional<report::Section> findings_;
    QHBoxLayout* controls_;
    QLabel* text_;
    QTableWidget* table_;
};

} // namespace vernier::views
