#pragma once

#include <QLabel>

namespace vernier::views {

/// Plain text in a coloured frame, for errors and warnings. It is hidden while it has nothing to say.
class Notice : public QLabel {
public:
    Notice();

    /// Adds a message to what it shows, unless that has it already.
    void add(const QString& message, bool is_error);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QStringList messages_;
    bool has_error_ = false;
};

} // namespace vernier::views
