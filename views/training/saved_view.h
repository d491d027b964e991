#pragma once

#include "engine/options/export_request.h"
#include "engine/results/checkpoint.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPushButton;
class QTableWidget;

namespace vernier::views {

/// A run's checkpoints, and the controls that export one of them or the saved model.
class SavedView : public QWidget {
    Q_OBJECT

public:
    explicit SavedView(QWidget* parent = nullptr);

    void set_checkpoints(const std::vector<Checkpoint>& checkpoints);
    void set_can_export(bool can);
    /// It has no dtype if the policy is to choose.
    [[nodiscard]] ExportRequest request() const;

Q_SIGNALS:
    void export_requested();

private:
    [[nodiscard]] QLayout* make_export_form();
    void follow_format();

    QTableWidget* table_;
    QComboBox* source_;
    QComboBox* format_;
    QComboBox* dtype_;
    QLineEdit* folder_;
    QPushButton* export_ = nullptr;
};

} // namespace vernier::views
