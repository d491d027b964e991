#include "views/precision/rule_model.h"

#include "views/colors.h"
#include "views/qt_string.h"
#include "views/words.h"

namespace vernier::views {
namespace {

Aspect aspect_at(int column) {
    return all_aspects.at(column - RuleModel::FirstAspect);
}

QStringList choices_at(int column) {
    QStringList texts{QString()};
    if (column == RuleModel::Op) {
        std::ranges::transform(op_kinds(), std::back_inserter(texts), qt);
        return texts;
    }
    for (const DType dtype : types_for(aspect_at(column))) {
        texts.append(qt(name_of(dtype, aspect_at(column))));
    }
    return texts;
}

} // namespace

RuleModel::RuleModel(PolicyDocument& document, QObject* parent) : QAbstractTableModel(parent), document_(&document) {
    connect(&document, &PolicyDocument::changed, this, &RuleModel::follow_document);
    follow_document();
}

void RuleModel::follow_document() {
    std::vector<Rule> rows = document_->policy().rules;
    rows.insert(rows.begin(), {.choices = document_->policy().defaults});
    if (rows.size() == rows_.size()) {
        rows_ = std::move(rows);
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
}

void RuleModel::mark(const Plan* plan, const Pick& pick) {
    marked_.clear();
    for (const Decision& decision : plan != nullptr ? std::span(plan->decisions.all) : std::span<const Decision>()) {
        const bool is_by_rule = decision.source == Decision::Source::Rule;
        if (pick.holds(decision.site) && (is_by_rule || decision.source == Decision::Source::Default)) {
            marked_.emplace(is_by_rule ? decision.rule + 1 : 0, decision.site.aspect);
        }
    }
    Q_EMIT dataChanged(index(0, FirstAspect), index(rowCount() - 1, columnCount() - 1), {Qt::BackgroundRole});
}

int RuleModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int RuleModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstAspect + static_cast<int>(all_aspects.size());
}

QVariant RuleModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (orientation == Qt::Vertical) {
        return section == 0 ? tr("defaults") : QStringLiteral("rules[%1]").arg(section - 1);
    }
    return section < FirstAspect ? QStringList{tr("Module"), tr("Layers"), tr("Op")}.at(section)
                                 : label_of(aspect_at(section));
}

Qt::ItemFlags RuleModel::flags(const QModelIndex& index) const {
    const bool is_editable = index.isValid() && (index.row() > 0 || index.column() >= FirstAspect);
    return QAbstractTableModel::flags(index) | (is_editable ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

QString RuleModel::text(const QModelIndex& index) const {
    const Rule& rule = rows_.at(index.row());
    switch (index.column()) {
    case Module:
        return qt(rule.module);
    case Layers:
        return rule.layers ? qt(to_string(*rule.layers)) : QString();
    case Op:
        return qt(rule.op);
    default:
        const auto choice = rule.choices.find(aspect_at(index.column()));
        return choice == rule.choices.end() ? QString() : qt(name_of(choice->second, choice->first));
    }
}

QVariant RuleModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::DisplayRole || role == Qt::EditRole) {
        return text(index);
    }
    if (role == Qt::BackgroundRole && index.column() >= FirstAspect &&
        marked_.contains({index.row(), aspect_at(index.column())})) {
        QColor tint = colors::marked;
        tint.setAlpha(80);
        return tint;
    }
    if (role == choices_role && index.column() >= Op) {
        return choices_at(index.column());
    }
    if (role == Qt::DecorationRole && index.column() >= FirstAspect) {
        const Choices& choices = rows_.at(index.row()).choices;
        const auto choice = choices.find(aspect_at(index.column()));
        return choice == choices.end() ? QVariant() : color_of(choice->second);
    }
    return {};
}

QString RuleModel::apply(Rule& rule, int column, const std::string& text) {
    if (column == Module) {
        rule.module = text;
        return text.size() > Rule::longest_glob ? tr("That is too long for a module's glob.") : QString();
    }
    if (column == Layers) {
        rule.layers = parse_layer_range(text);
        return rule.layers || text.empty() ? QString() : tr("Layers are a number or a range, like 3, 0-5 or 6-.");
    }
    const qsizetype chosen = choices_at(column).indexOf(qt(text));
    if (chosen < 0) {
        return tr("That is none of the choices.");
    }
    if (column == Op) {
        rule.op = text;
    } else if (chosen == 0) {
        rule.choices.erase(aspect_at(column));
    } else {
        rule.choices[aspect_at(column)] = types_for(aspect_at(column)).at(chosen - 1);
    }
    return {};
}

bool RuleModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable)) {
        return false;
    }
    Rule rule = rows_.at(index.row());
    QString fault = apply(rule, index.column(), value.toString().trimmed().toStdString());
    if (fault.isEmpty() && index.row() > 0 && rule.choices.empty()) {
        fault = tr("A rule must choose a type. To be rid of it, remove it.");
    }
    if (!fault.isEmpty()) {
        Q_EMIT refused(fault);
        return false;
    }
    document_->edit(tr("editing a rule"), [&](Policy& policy) {
        if (index.row() == 0) {
            policy.defaults = rule.choices;
        } else {
            policy.rules.at(index.row() - 1) = rule;
        }
    });
    return true;
}

} // namespace vernier::views
