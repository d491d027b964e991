#pragma once

#include "engine/options/options.h"

#include <QWidget>

#include <map>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace vernier::views {

class GrowingText;

/// A prompt, how to sample, and the model's continuation as it comes.
class PromptPanel : public QWidget {
    Q_OBJECT

public:
    explicit PromptPanel(QWidget* parent = nullptr);

    /// What it may generate from: the open model, and the open run's folder. Either may be empty.
    void set_sources(const std::string& model, const std::string& run);
    /// Puts in the model, the prompt and the sampling. Throws an Error if a field is malformed.
    void fill_in(RunOptions& options) const;

    /// Whether the prompt goes on with a conversation, and that conversation's messages and replies so far.
    [[nodiscard]] bool converses() const;
    [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& turns() const { return turns_; }

    /// Clears the output unless a conversation goes on, and enables Stop until end().
    void begin();
    void append(const QString& text);
    void show_warning(const QString& message);
    void set_status(const QString& text);
    void end(const QString& status);

Q_SIGNALS:
    void generate_requested();
    void stop_requested();

private:
    [[nodiscard]] QWidget* make_controls();
    void forget_conversation();
    void update_buttons();

    QComboBox* source_;
    QComboBox* form_; ///< Text, ids or a chat's message.
    QPlainTextEdit* prompt_;
    GrowingText* output_;
    QLabel* warnings_;
    QLabel* status_;
    QPushButton* generate_ = nullptr;
    QPushButton* stop_ = nullptr;
    std::map<std::string, QLineEdit*> fields_; ///< By option.
    std::pair<std::string, std::string> sources_;
    std::vector<std::pair<std::string, std::string>> turns_;
    std::string message_; ///< With the next, the turn that is under way.
    std::string reply_;
    bool is_running_ = false;
};

} // namespace vernier::views
