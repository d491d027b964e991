#pragma once

#include <QWidget>

#include <functional>

class QListWidget;

namespace vernier::views {

/// What there is to begin with: the demos, recent work, and the models in the hub's cache.
class StartPage : public QWidget {
    Q_OBJECT

public:
    struct Demo {
        std::string_view name;
        std::string_view description;
        double score;
    };
    using ListModels = std::function<std::vector<std::string>()>;

    StartPage(const std::vector<Demo>& demos, ListModels cached_models, QWidget* parent = nullptr);

    /// The latest first.
    void set_recent(const QStringList& names);

Q_SIGNALS:
    void demo_requested(const QString& name);
    void open_requested(const QString& name);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* make_demos(const std::vector<Demo>& demos);
    [[nodiscard]] QWidget* make_list(QListWidget& list, const char* name, const QString& title);

    QListWidget* recent_;
    QListWidget* cached_;
    ListModels cached_models_;
};

} // namespace vernier::views
