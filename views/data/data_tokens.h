#pragma once

#include "engine/results/data_preview.h"

#include <QTextEdit>

namespace vernier::views {

/// A row's text, token by token. Targets are blue and underlined, and neighbours differ in shade.
class DataTokens : public QTextEdit {
    Q_OBJECT

public:
    explicit DataTokens(QWidget* parent = nullptr);

    void show_row(const ShownRow& row);
};

} // namespace vernier::views
