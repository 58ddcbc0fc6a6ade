// options: -Djava.awt.headless=true

import static support.Support.*;

import java.beans.*;
import java.io.*;

/** Headless java.desktop: introspection, property changes and XML persistence. */
public class JavaBeans {
    public static class Lamp {
        private int level;
        public int getLevel() { return level; }
        public void setLevel(int level) { this.level = level; }
        public boolean isOn() { return level > 0; }
    }

    public static void main(String[] args) throws Throwable {
        for (PropertyDescriptor property : Introspector.getBeanInfo(Lamp.class, Object.class).getPropertyDescriptors())
            show(property.getName(), property.getPropertyType(), property.getWriteMethod());
        Lamp lamp = new Lamp();
        PropertyChangeSupport changes = new PropertyChangeSupport(lamp);
        changes.addPropertyChangeListener(EventHandler.create(PropertyChangeListener.class, lamp, "level", "newValue"));
        changes.firePropertyChange("dial", 0, 7);
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        try (XMLEncoder encoder = new XMLEncoder(saved)) { encoder.writeObject(lamp); }
        show(saved, ((Lamp) new XMLDecoder(new ByteArrayInputStream(saved.toByteArray())).readObject()).level);
    }
}
