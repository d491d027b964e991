#pragma once

#include <QWidget>

namespace vernier::views {

class Document;

/// Starts a check of the window's policy and device, and shows its result.
class ParityPanel : public QWidget {
    Q_OBJECT

public:
    explicit ParityPanel(Document& document);
};

} // namespace vernier::views
