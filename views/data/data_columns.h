#pragma once

#include "engine/results/data_preview.h"

#include <QGroupBox>

class QComboBox;
class QFormLayout;

namespace vernier::views {

class Document;

/// Shows which column plays which part, and lets the user choose others.
class DataColumns : public QGroupBox {
    Q_OBJECT

public:
    explicit DataColumns(Document& document);

    void show_layout(const Layout& layout);

private:
    [[nodiscard]] const RecordShape* shape() const;
    void show_parts(const Columns& chosen);
    void choose_shape();
    /// Once each part that the shape needs has a column.
    void announce();
    void add_turns();
    void show_turns(bool are_made);
    void announce_turns();

    Document* document_;
    std::array<QComboBox*, 2> turns_{}; ///< The user's and the assistant's.
    QFormLayout* form_;
    QComboBox* shapes_;
    std::map<Part, QComboBox*> parts_;
    std::vector<std::string> columns_;
};

} // namespace vernier::views
