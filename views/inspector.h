#pragma once

#include <QTextBrowser>

namespace vernier::views {

class Focus;
class Readings;

/// Says why the tensor or module that is picked has its type, its place and its cost.
class Inspector : public QTextBrowser {
    Q_OBJECT

public:
    /// Both outlive it.
    Inspector(Focus& focus, const Readings& readings, QWidget* parent = nullptr);

    /// For when the readings have changed.
    void refresh();

    [[nodiscard]] QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;

private:
    void follow_link(const QUrl& link);

    Focus* focus_;
    const Readings* readings_;
};

} // namespace vernier::views
