#include "window_fixture.h"

#include "bundle/verify.h"
#include "shell/export_preview.h"
#include "store/recording_file.h"
#include "support/measure.h"

#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

class ExportChoices : public testing::Test {
protected:
    void open(std::optional<Study> source) {
        needApplication();
        preview = std::make_unique<ui::ExportPreview>(measured.file, std::move(source), nullptr);
        QObject::connect(preview.get(), &ui::ExportPreview::saveRequested,
                         [this](const ui::BundlePtr& bundle) { writeBundle(*bundle, zip, Overwrite::Yes); });
        preview->show();
        ASSERT_TRUE(drafted());
    }

    QPushButton* save() const { return preview->findChild<QPushButton*>("saveBundle"); }
    [[nodiscard]] bool drafted() const {
        return eventually([this] { return save()->isEnabled(); });
    }
    QTreeWidget* values() const { return preview->findChild<QTreeWidget*>("maskedValues"); }
    QTreeWidgetItem* row(const QString& name) const { return values()->findItems(name, Qt::MatchExactly).value(0); }
    void tick(const QString& name) const {
        values()->setCurrentItem(row(name));
        QTest::keyClick(values(), Qt::Key_Space);
        ASSERT_TRUE(drafted());
    }

    const Study study = quickStudy(launching(
        "fake_engine", "--alias nightjar -ctk q8_0 --flavour mint --api-key the-key --admin-pwd the-pwd", "Bluebird"));
    const Measured measured{study};
    const Path zip = measured.folder / "bundle.zip";
    std::unique_ptr<ui::ExportPreview> preview;
};

TEST_F(ExportChoices, MaskAKeptValueOrTypedTextAndUnmaskWhatTheWindowKnows) {
    ASSERT_NO_FATAL_FAILURE(open(study));
    for (const char* name : {"--alias", "--flavour", "--admin-pwd"})
        ASSERT_NO_FATAL_FAILURE(tick(name));
    auto* text = preview->findChild<QLineEdit*>("textToMask");
    QTest::keyClicks(text, "Bluebird");
    QTest::keyClick(text, Qt::Key_Return);
    ASSERT_TRUE(drafted());
    EXPECT_FALSE(exists(zip));

    save()->click();
    EXPECT_TRUE(verifyBundle(zip).complete);
    const Arm arm = RecordingFile(zip).load().study.arms.front();
    EXPECT_THAT(arm.name, testing::StartsWith("MASKED-"));
    EXPECT_THAT(arm.command, testing::IsSupersetOf({"mint", "the-pwd", "MASKED", "q8_0"}));
    EXPECT_THAT(arm.command, testing::Each(testing::AllOf(testing::Ne("nightjar"), testing::Ne("the-key"))));
}

TEST_F(ExportChoices, SayThatAValueWhichWasNeverStoredCannotBeUnmasked) {
    ASSERT_NO_FATAL_FAILURE(open(std::nullopt));
    ASSERT_NO_FATAL_FAILURE(tick("--flavour"));
    EXPECT_EQ(row("--flavour")->checkState(0), Qt::Checked);
    EXPECT_THAT(row("--flavour")->text(2).toStdString(), testing::HasSubstr("never stored"));
}

} // namespace
} // namespace neartie::test
