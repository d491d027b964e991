#include "views/start_page.h"

#include "engine/core/error.h"
#include "views/colors.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QGroupBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>

#include <map>

namespace vernier::views {
namespace {

void fill(QListWidget& list, const QStringList& names, const QString& if_none) {
    list.clear();
    list.addItems(names);
    if (names.isEmpty()) {
        auto* hint = new QListWidgetItem(if_none, &list);
        hint->setFlags(Qt::NoItemFlags);
        hint->setForeground(colors::grey);
    }
    list.setWordWrap(names.isEmpty());
}

QWidget* make_heading() {
    auto* icon = new QLabel;
    icon->setPixmap(QIcon(":/icons/vernier.svg").pixmap(56));
    QLabel* title = plain_label(StartPage::tr("Will it fit? Why is it NaN? Why is it slow?"));
    QFont large = title->font();
    large.setPointSizeF(1.7 * large.pointSizeF());
    title->setFont(large);
    auto* words = new QVBoxLayout;
    words->addWidget(title);
    words->addWidget(plain_label(
        StartPage::tr("Type a model's name into the bar above, or drop something on this window: a model's or a run's "
                      "folder, a project, a data file, a policy or a calibration.")));
    auto* heading = new QWidget;
    auto* row = new QHBoxLayout(heading);
    row->setSpacing(16);
    row->addWidget(icon);
    row->addLayout(words, 1);
    return heading;
}

} // namespace

StartPage::StartPage(const std::vector<Demo>& demos, ListModels cached_models, QWidget* parent)
    : QWidget(parent), recent_(new QListWidget), cached_(new QListWidget), cached_models_(std::move(cached_models)) {
    auto* lists = new QHBoxLayout;
    lists->addWidget(make_list(*recent_, "recent", tr("Recent work")), 3);
    lists->addWidget(make_list(*cached_, "cached_models", tr("Models in the hub cache")), 2);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(24, 16, 24, 16);
    layout->setSpacing(12);
    layout->addWidget(make_heading());
    layout->addWidget(make_demos(demos));
    layout->addLayout(lists, 1);
    set_recent({});
}

QWidget* StartPage::make_demos(const std::vector<Demo>& demos) {
    const std::map<std::string_view, QString> descriptions{
        {"sort", tr("A two-layer Llama learns to sort twelve digits, in a few seconds.")},
        {"moons", tr("An MLP tells two half circles apart, in a second.")},
        {"seq2seq", tr("An encoder and a decoder learn to reverse twelve digits, in a few seconds.")},
        {"lenet", tr("LeNet-5 learns the clothes of Fashion-MNIST, in about a minute.")},
        {"resnet", tr("A small ResNet learns the same images, in a few minutes.")},
        {"mobilenet", tr("A small MobileNet learns them too, in a few minutes.")}};
    auto* group = new QGroupBox(tr("Demos, which need no download"));
    auto* grid = new QGridLayout(group);
    constexpr int rows = 3;
    for (int i = 0; i < std::ssize(demos); ++i) {
        const Demo& demo = demos[i];
        const QString name = qt(demo.name);
        auto* cell = new QHBoxLayout;
        add_button(*cell, "demo_" + name, tr("Start %1").arg(name), [this, name] { Q_EMIT demo_requested(name); });
        const auto own = descriptions.find(demo.name);
        QLabel* words = plain_label(own != descriptions.end() ? own->second : qt(demo.description));
        words->setToolTip(tr("It reaches an accuracy of at least %1%.").arg(100 * demo.score));
        grid->addLayout(cell, i % rows, 2 * (i / rows));
        grid->addWidget(words, i % rows, 2 * (i / rows) + 1);
        grid->setColumnStretch(2 * (i / rows) + 1, 1);
    }
    return group;
}

QWidget* StartPage::make_list(QListWidget& list, const char* name, const QString& title) {
    list.setObjectName(name);
    list.setAccessibleName(title);
    list.setTextElideMode(Qt::ElideLeft);
    list.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list.setSpacing(2);
    connect(&list, &QListWidget::itemActivated, this,
            [this](const QListWidgetItem* item) { Q_EMIT open_requested(item->text()); });
    auto* group = new QGroupBox(title);
    (new QVBoxLayout(group))->addWidget(&list);
    return group;
}

void StartPage::set_recent(const QStringList& names) {
    fill(*recent_, names, tr("The projects, models and runs that you open will be listed here."));
}

void StartPage::showEvent(QShowEvent* /*event*/) {
    QString if_none = tr("There are none yet. Type openai-community/gpt2 above to fetch one.");
    QStringList names;
    try {
        std::ranges::transform(cached_models_(), std::back_inserter(names), qt);
    } catch (const Error& error) {
        if_none = qt(error.what());
    }
    fill(*cached_, names, if_none);
}

} // namespace vernier::views
