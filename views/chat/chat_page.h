#pragma once

#include "views/widgets.h"

#include <map>

class QCheckBox;
class QPlainTextEdit;

namespace vernier::views {

class Document;

/// Talks to the open model, or to a run and its base side by side.
class ChatPage : public QWidget {
    Q_OBJECT

public:
    explicit ChatPage(Document& document);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QLayout* make_controls(QWidget* sampling);
    [[nodiscard]] QWidget* make_sampling();
    void show_state();
    void send();

    Document* document_;
    Line* heading_ = new Line("heading");
    QComboBox* form_ = new Choice;
    QCheckBox* with_base_;
    std::map<std::string, QLineEdit*> sampling_; ///< By option.
    QLabel* status_ = named_label("chat_status", "note");
    QPlainTextEdit* message_;
    QPushButton* send_ = nullptr;
    QPushButton* stop_ = nullptr;
};

} // namespace vernier::views
