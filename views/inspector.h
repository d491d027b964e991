#pragma once

#include <QTextBrowser>

namespace vernier::views {

class Document;

/// Says why the tensor or module that is picked has its type, its place and its cost.
class Inspector : public QTextBrowser {
    Q_OBJECT

public:
    explicit Inspector(Document& document);

    [[nodiscard]] QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    void follow_link(const QUrl& link);

    Document* document_;
};

} // namespace vernier::views
