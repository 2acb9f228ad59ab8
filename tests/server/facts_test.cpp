#include "server_fixture.h"

#include "base/sha256.h"

#include <sys/stat.h>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using LaunchFacts = ServerFixture;
using MachineFacts = ServerFixture;

std::string hexOf(std::string_view bytes) {
    return toHex(sha256(bytes));
}

std::string hashFact(const LaunchSpec& spec, const std::string& name) {
    return valueOf(launchFacts(spec, {}), "SHA-256 of " + name);
}

TEST_F(LaunchFacts, TheProgramAndEveryFileThatIsNamedAreHashed) {
    putProgram("server", "abc");
    for (const char* name : {"model.gguf", "draft.gguf", "lora.gguf", "profile", "other/model.gguf"})
        put(name, name);
    LaunchSpec spec = running({"./server", "-m", "model.gguf", "--draft=draft.gguf", "other/model.gguf"});
    spec.env["ADAPTER"] = "lora.gguf";
    spec.fresh = {{m_folder / "profile", "changed"}};
    EXPECT_EQ(valueOf(launchFacts(spec, {}), "Program"), m_folder / "server");
    EXPECT_EQ(hashFact(spec, "server"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    for (const char* name : {"model.gguf", "draft.gguf", "lora.gguf", "profile"})
        EXPECT_EQ(hashFact(spec, name), hexOf(name));
    EXPECT_EQ(hashFact(spec, "model.gguf (2)"), hexOf("other/model.gguf"));
    EXPECT_EQ(hashFact(spec, "profile, edited"), hexOf("changed"));
}

TEST_F(LaunchFacts, EveryShardIsHashedAndAMissingOneIsSaidToBe) {
    put("m-00001-of-00003.gguf", "one");
    put("m-00002-of-00003.gguf", "two");
    const LaunchSpec spec = running({"true", "-m", "m-00001-of-00003.gguf"});
    EXPECT_EQ(hashFact(spec, "m-00002-of-00003.gguf"), hexOf("two"));
    EXPECT_THAT(hashFact(spec, "m-00003-of-00003.gguf"), HasSubstr("unreadable"));
}

TEST_F(LaunchFacts, AModelFolderIsHashedByItsWeightsAndConfiguration) {
    put("smol/model.safetensors", "weights");
    put("smol/config.json", "{}");
    put("smol/README.md", "words");
    EXPECT_EQ(hashFact(running({"true", "smol/"}), "smol"),
              hexOf(hexOf("{}") + "  config.json\n" + hexOf("weights") + "  model.safetensors\n"));
}

TEST_F(LaunchFacts, LogsSecretsPipesAndOtherFoldersAreLeftOut) {
    put("out.txt", "log");
    put("keys", "secret");
    put("slots/0.bin", "state");
    put("words", "tokenizer");
    ASSERT_EQ(mkfifo((m_folder / "pipe").c_str(), 0600), 0);
    const LaunchSpec spec =
        running({"true", "--log-file", "out.txt", "--api-key-file=keys", "--tokenizer", "words", "slots", "pipe"});
    for (const char* name : {"out.txt", "keys", "slots", "pipe"})
        EXPECT_EQ(hashFact(spec, name), "") << name;
    EXPECT_EQ(hashFact(spec, "words"), hexOf("tokenizer"));
}

TEST_F(LaunchFacts, AModelReplacedByOneOfTheSameSizeAndDateIsHashedAgain) {
    const std::string before(2 * MiB, 'a');
    const std::string after(2 * MiB, 'b');
    const Path model = put("model.gguf", before);
    const auto date = std::filesystem::last_write_time(model);
    const LaunchSpec spec = running({"true", "model.gguf"});
    EXPECT_EQ(hashFact(spec, "model.gguf"), hexOf(before));
    EXPECT_EQ(hashFact(spec, "model.gguf"), hexOf(before));
    std::filesystem::last_write_time(put("model.gguf", after), date);
    EXPECT_EQ(hashFact(spec, "model.gguf"), hexOf(after));
}

TEST_F(LaunchFacts, HashingAHugeModelCanBeStopped) {
    std::filesystem::resize_file(put("huge.gguf", ""), MiB * MiB);
    std::stop_source stop;
    const std::jthread user([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        stop.request_stop();
    });
    EXPECT_THROW(launchFacts(running({"true", "huge.gguf"}), stop.get_token()), Cancelled);
}

TEST_F(LaunchFacts, TheEnvironmentIsTheArmsAndWhatSteersEngines) {
    setenv("GGML_TEST_INHERITED", "1", 1);
    setenv("GGML_TEST_REPLACED", "old", 1);
    setenv("TEST_PRIVATE", "1", 1);
    LaunchSpec spec = running({"true"});
    spec.env = {{"GGML_TEST_REPLACED", "new"}, {"MINE", "{port}"}};
    EXPECT_THAT(valueOf(launchFacts(spec, {}), "Environment"),
                AllOf(HasSubstr("GGML_TEST_INHERITED=1\nGGML_TEST_REPLACED=new\n"), HasSubstr("MINE={port}"),
                      Not(HasSubstr("TEST_PRIVATE"))));
}

TEST_F(MachineFacts, ThisMachineIsDescribed) {
    const Facts facts = machineFacts();
    EXPECT_THAT(valueOf(facts, "System"), HasSubstr("Linux"));
    EXPECT_THAT(valueOf(facts, "CPU"), HasSubstr("thread"));
    EXPECT_THAT(valueOf(facts, "Memory"), HasSubstr("GiB"));
}

TEST_F(MachineFacts, TheCpuComesWithTheExtensionsThatChooseKernels) {
    put("proc/cpuinfo", "model\t\t: 1\nmodel name\t: AMD EPYC 7B13\nflags\t\t: fpu avx2 avx512fp16\n");
    const Facts facts = machineFacts(m_folder.path());
    EXPECT_THAT(valueOf(facts, "CPU"), testing::MatchesRegex(R"(AMD EPYC 7B13, [0-9]+ threads? \(avx2\))"));
    EXPECT_EQ(valueOf(facts, "GPU"), "");
}

TEST_F(MachineFacts, GpusOfEachVendorAreListedOnceWithTheirDrivers) {
    const auto addDevice = [&](const Path& slot, const char* kind, const char* vendor, const char* id,
                               const Path& driver) {
        const Path device = "sys/bus/pci/devices" / slot;
        put(device / "class", kind);
        put(device / "vendor", vendor);
        put(device / "device", id);
        std::filesystem::create_symlink("../drivers" / driver, m_folder / device / "driver");
    };
    for (const Path slot : {"0000:01:00.0", "0000:02:00.0"}) {
        put("proc/driver/nvidia/gpus" / slot / "information", "Model: \t\t NVIDIA H100 PCIe\nIRQ: 1\n");
        addDevice(slot, "0x030200\n", "0x10de\n", "0x2331\n", "nvidia");
    }
    put("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue Mar  5 2024\n");
    addDevice("0000:03:00.0", "0x030000\n", "0x1002\n", "0x744c\n", "amdgpu");
    addDevice("0000:04:00.0", "0x030000\n", "0x8086\n", "0x56a0\n", "i915");
    addDevice("0000:05:00.0", "0x020000\n", "0x8086\n", "0x1533\n", "igb");
    put("sys/module/amdgpu/version", "6.7.0\n");
    put("usr/share/misc/pci.ids", "1001  Other\n\t744c  Wrong\n1002  AMD\n# note\n\t744c  Navi 31\n");

    const Facts facts = machineFacts(m_folder.path());
    EXPECT_EQ(valueOf(facts, "GPU"), "AMD Navi 31 (1002:744c), Intel GPU (8086:56a0), 2 x NVIDIA H100 PCIe");
    EXPECT_EQ(valueOf(facts, "GPU driver"), "amdgpu 6.7.0, i915 (the kernel's), nvidia 550.54.15");
}

} // namespace
} // namespace neartie::test
