#pragma once

#include "engine/results/data_preview.h"

#include <QGroupBox>

class QComboBox;
class QFormLayout;

namespace vernier::views {

/// Shows which column plays which part, and lets the user choose others.
class DataColumns : public QGroupBox {
    Q_OBJECT

public:
    explicit DataColumns(QWidget* parent = nullptr);

    void show_layout(const Layout& layout);

Q_SIGNALS:
    /// The value for --columns, once each part that the shape needs has a column. Empty means by name.
    void changed(const QString& columns);

private:
    [[nodiscard]] const RecordShape* shape() const;
    void show_parts(const Columns& chosen);
    void choose_shape();
    void announce();

    QFormLayout* form_;
    QComboBox* shapes_;
    std::map<Part, QComboBox*> parts_;
    std::vector<std::string> columns_;
};

} // namespace vernier::views
