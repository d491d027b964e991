#pragma once

#include "views/document/focus.h"
#include "views/document/policy_document.h"

#include <QAbstractTableModel>

#include <set>

namespace vernier::views {

/// A policy's defaults, in row 0, and then its rules. The columns are the conditions, and then one for each aspect.
class RuleModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Module, Layers, Op, FirstAspect };
    /// The texts that a cell can have, as a QStringList. None if it takes any text.
    static constexpr int choices_role = Qt::UserRole;

    explicit RuleModel(PolicyDocument& document, QObject* parent = nullptr);

    /// Tints the cells that gave what is picked its types.
    void mark(const Plan* plan, const Pick& pick);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

Q_SIGNALS:
    /// Why setData() did not take a value.
    void refused(const QString& reason);

private:
    void follow_document();
    [[nodiscard]] QString text(const QModelIndex& index) const;
    /// Empty if the text is a value for the column, which the rule then has.
    [[nodiscard]] static QString apply(Rule& rule, int column, const std::string& text);

    PolicyDocument* document_;
    std::vector<Rule> rows_;
    std::set<std::pair<Index, Aspect>> marked_; ///< By row.
};

} // namespace vernier::views
